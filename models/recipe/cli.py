"""What the commands under models/ share: machine options, and errors as one line."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import torch

from .features import Machine
from .files import InputError


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", type=Path, help="the training configuration, train.yaml")
    add("tables", type=Path, help="a folder with train.csv, val.csv and perhaps test.csv")
    add("-o", "--output", type=Path, required=True, metavar="RUN", help="the folder for results")
    add("--cache", type=Path, default=Path("runs/cache"), help="for features (%(default)s)")
    add("--bf16", action="store_true", help="run the backbone in bfloat16, except on test.csv")
    add("--workers", type=int, default=0, metavar="N", help="processes that decode images")


def machine_for(arguments: argparse.Namespace) -> Machine:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    return Machine(device, arguments.bf16, arguments.workers)


def run_command(main: Callable[[], None]) -> None:
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except subprocess.CalledProcessError:
        sys.exit(1)  # hunch has said why
    except KeyboardInterrupt:
        sys.exit("interrupted; the same command resumes")
