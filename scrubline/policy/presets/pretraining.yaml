extends: standard
