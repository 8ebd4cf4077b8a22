"""How a command ends when it cannot finish: with one message."""

import sys
from collections.abc import Callable

import torch

RESUMABLE = "Interrupted. Run the same command again to resume from the last checkpoint."


def run_command(main: Callable[[list[str]], None], if_out_of_memory: str, if_interrupted: str = RESUMABLE) -> None:
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
    except torch.OutOfMemoryError:
        sys.exit(f"error: The GPU is out of memory. {if_out_of_memory}")
    except KeyboardInterrupt:
        print(if_interrupted, file=sys.stderr)
        sys.exit(130)
