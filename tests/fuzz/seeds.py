"""Usage: seeds.py TARGET FOLDER. Writes the inputs that libFuzzer starts from."""

import random
import sys
import urllib.parse
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.client import DIALECTS, encode
from support.random_calls import SERVICES, random_call

target, folder = sys.argv[1], Path(sys.argv[2])
lines = Path(__file__).with_name(f"{target}.cases").read_text().splitlines()
inputs = [urllib.parse.unquote_to_bytes(line) for line in lines]
rng = random.Random(1)
for _ in range(1000 if target == "thrift" else 0):
    api, service = rng.choice(list(enumerate(SERVICES.values())))
    dialect = rng.choice(list(DIALECTS.values()))
    inputs.append(bytes([api]) + encode(*random_call(rng, service), service=service, **dialect))
folder.mkdir(parents=True, exist_ok=True)
for number, data in enumerate(inputs):
    (folder / f"seed-{number}").write_bytes(data)
