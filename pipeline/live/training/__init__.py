"""What is trained, by whom and how: protocols, people, reward, and the arms of a study."""
