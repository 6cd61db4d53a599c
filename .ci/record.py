"""Usage: record.py FOLDER COMPILER ARGUMENT...

Notes in FOLDER how a C file is compiled, as an entry of compile_commands.json, and compiles it.
"""

import json
import os
import sys
from pathlib import Path

folder, *command = sys.argv[1:]
for source in (Path(word).resolve() for word in command if word.endswith(".c")):
    entry = {"directory": os.getcwd(), "file": str(source), "arguments": command}
    Path(folder, str(source).replace("/", "_")).write_text(json.dumps(entry) + "\n")
os.execvp(command[0], command)
