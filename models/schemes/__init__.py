"""Our version of Koh et al.'s comparison of training schemes. See README.md."""
