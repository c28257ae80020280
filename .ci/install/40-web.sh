# The browser client is tested in Chromium, and built and checked with Node.
apt_install chromium
command -v node >/dev/null && command -v npm >/dev/null || apt_install nodejs npm
