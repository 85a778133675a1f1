import argparse

from benchmarks.features import PARTS, SIZES, run
from benchmarks.tables import print_tables

parser = argparse.ArgumentParser()
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
chosen = parser.parse_args()
print_tables(run(chosen.sizes, chosen.parts or PARTS))
