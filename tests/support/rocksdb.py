"""A stopped server's records, changed behind its back through the RocksDB that it runs on."""

import contextlib
import ctypes
import re
import subprocess

from support.server import PROGRAM

SPACES = "default", "heads", "pages", "marks", "index", "values"
POINTER = ctypes.c_void_p


def load_library():
    libraries = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    return ctypes.CDLL(re.search(r"librocksdb\S* => (\S+)", libraries)[1])


class Records:
    """Leaves "heads" alone, whose merge operands only the server can read."""

    def __init__(self, folder):
        self.library = load_library()
        options = POINTER(self.call("options_create"))
        self.call("options_set_disable_auto_compactions", options, 1)
        handles = (POINTER * len(SPACES))()
        names = (ctypes.c_char_p * len(SPACES))(*(name.encode() for name in SPACES))
        each = (POINTER * len(SPACES))(*[options] * len(SPACES))
        self.db = POINTER(
            self.check(
                "open_column_families", options, bytes(folder), len(SPACES), names, each, handles
            )
        )
        self.spaces = dict(zip(SPACES, map(POINTER, handles), strict=True))
        self.writing = POINTER(self.call("writeoptions_create"))

    def call(self, name, *arguments, returns=POINTER):
        function = getattr(self.library, f"rocksdb_{name}")
        function.restype = returns
        return function(*arguments)

    def check(self, name, *arguments):
        error = ctypes.c_char_p()
        result = self.call(name, *arguments, ctypes.byref(error))
        assert not error.value
        return result

    def read(self, space):
        reading = POINTER(self.call("readoptions_create"))
        cursor = POINTER(self.call("create_iterator_cf", self.db, reading, self.spaces[space]))
        records, size = [], ctypes.c_size_t()
        self.call("iter_seek_to_first", cursor)
        while self.call("iter_valid", cursor, returns=ctypes.c_bool):
            key = ctypes.string_at(self.call("iter_key", cursor, ctypes.byref(size)), size.value)
            data = ctypes.string_at(self.call("iter_value", cursor, ctypes.byref(size)), size.value)
            records.append((key, data))
            self.call("iter_next", cursor)
        self.call("iter_destroy", cursor)
        return records

    def put(self, space, key, value):
        self.check("put_cf", self.db, self.writing, self.spaces[space], *sized(key), *sized(value))

    def delete(self, space, key):
        self.check("delete_cf", self.db, self.writing, self.spaces[space], *sized(key))

    def close(self):
        flushing = POINTER(self.call("flushoptions_create"))
        for handle in self.spaces.values():
            self.check("flush_cf", self.db, flushing, handle)
            self.call("column_family_handle_destroy", handle)
        self.call("close", self.db)


def sized(data):
    return data, ctypes.c_size_t(len(data))


def records(server):
    return contextlib.closing(Records(server.data_dir / "colonnade"))
