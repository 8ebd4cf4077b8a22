"""How the two commands end."""

import sys
from collections.abc import Callable


def run_command(main: Callable[[list[str]], None]) -> None:
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
