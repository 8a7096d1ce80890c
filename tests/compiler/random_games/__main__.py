import argparse
import sys

from tests.compiler.random_games.campaign import campaign
from tests.compiler.random_games.families import OPTIONAL

named = {family.name: family for family in OPTIONAL}
parser = argparse.ArgumentParser(description="Holds random game classes against plain Python.")
parser.add_argument("minutes", type=float, help="0 tries one class")
parser.add_argument("seed", type=int, nargs="?", default=0, help="that of the first class")
parser.add_argument("--families", nargs="+", choices=named, default=named, help="only these")
options = parser.parse_args()
families = [named[name] for name in options.families]
sys.exit(0 if campaign(60 * options.minutes, options.seed, families) else 1)
