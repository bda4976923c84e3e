import sys

from zhengzi_server.cli import main

sys.exit(main())
