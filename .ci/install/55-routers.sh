# Home routers for the relay's tests, which run them in network namespaces that reach nothing outside.
apt_install iproute2 util-linux nftables miniupnpd-nftables
