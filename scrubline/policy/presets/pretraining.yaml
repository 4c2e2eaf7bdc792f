# As standard, but a name goes only where it is tied to private data.
extends: standard
text: {names: near_private_data}
