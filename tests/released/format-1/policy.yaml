version: 1
extends: standard
dates: shift
actions: {CARD: {mask: {keep_last: 4}}}
fields: {keep: [license]}
