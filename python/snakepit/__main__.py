"""`python -m snakepit` is the `snakepit` command."""

import sys

from _snakepit import main

sys.exit(main())
