"""`python arena_server.py [URL]` serves the arena until Ctrl+C. udp://0.0.0.0:7777 lets other machines in."""

import sys

from arena import Arena

import tickwire as tw

if __name__ == "__main__":
    server = tw.Server(Arena(), *sys.argv[1:])
    print(server.pinned_urls[0], flush=True)
    server.run()
