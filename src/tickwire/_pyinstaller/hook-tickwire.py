"""What any game needs: the transports, which are imported by name, the browser client and the inspector's page."""

from PyInstaller.utils.hooks import collect_data_files

from tickwire.transport.platform import SCHEMES

hiddenimports = [target.partition(":")[0] for target in SCHEMES.values()]
datas = collect_data_files("tickwire", includes=["transport/web/client/tickwire.*", "inspector/page/*"])
