# The browser client is tested in Chromium and Firefox and behind nginx, and built and checked with Node.
apt_install chromium firefox-esr
command -v node >/dev/null && command -v npm >/dev/null || apt_install nodejs npm
# Debian's package would start a server on port 80.
conda_install nginx nginx
export PATH="$TOOLS/nginx/sbin:$PATH"
