import argparse
import sys

from tests.compiler.random_games.campaign import campaign

parser = argparse.ArgumentParser(description="Holds random game classes against plain Python.")
parser.add_argument("minutes", type=float)
parser.add_argument("seed", type=int, nargs="?", default=0)
options = parser.parse_args()
sys.exit(0 if campaign(60 * options.minutes, options.seed) else 1)
