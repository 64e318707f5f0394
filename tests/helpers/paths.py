import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PERUDO = Path(sys.executable).with_name("perudo")
