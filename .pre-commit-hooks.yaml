- id: neurobisim-check
  name: neurobisim behaviour gate
  description: Block a commit that changes the behaviour of a tracked .aut, .trits or recording file.
  entry: neurobisim check --staged
  language: python
  pass_filenames: false
  files: (?i)\.(aut|trits|edf|bdf|gdf|fif|vhdr|vmrk|eeg|set|fdt|xdf|nbs|csv|tsv|txt|zip)(\.gz)?$
