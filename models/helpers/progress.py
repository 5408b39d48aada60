"""Progress of long work, and notes along the way."""

import logging

PROGRESS_LOGGER = logging.getLogger("neurobisim.progress")
progress = PROGRESS_LOGGER.info
"""Say what long work is doing. Silent unless the caller listens to that logger."""

NOTE_LOGGER = logging.getLogger("neurobisim.notes")
note = NOTE_LOGGER.warning
"""Tell the user what no result can carry. It goes to standard error unless the caller listens to that logger."""
