import sys

from cutline.cli.main import main

sys.exit(main())
