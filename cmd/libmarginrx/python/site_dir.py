"""Print the folder in which this Python looks for packages installed under a prefix."""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1])
searched = [Path(folder) for folder in [*site.getsitepackages(), site.getusersitepackages()]]
under = [folder for folder in searched if prefix / "lib" in folder.parents]
print(under[0] if under else sysconfig.get_path("purelib", "posix_prefix", {"base": str(prefix)}))
