"""What any game needs: the transports, which are imported by name, the browser client and the inspector's page."""

from PyInstaller.utils.hooks import collect_data_files

from tickwire.kernels import is_compiled
from tickwire.transport.platform import SCHEMES

hiddenimports = [target.partition(":")[0] for target in SCHEMES.values()]
if is_compiled():
    hiddenimports.append("tickwire._cython")  # The kernels import it from C.
datas = collect_data_files("tickwire", includes=["transport/web/client/tickwire.*", "inspector/page/*"])
