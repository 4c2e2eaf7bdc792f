import sys

from scrubline.cli import main

sys.exit(main())
