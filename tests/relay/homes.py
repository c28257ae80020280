"""Homes behind Linux's own NAT, in network namespaces that reach nothing outside.

    machine -- router -- (a carrier's router) -- backbone -- the relay's machine

A namespace here has no name, so it ends with the process that made it. One thread plays every machine: it enters a
namespace with `with`, and the sockets and programs that it starts there stay there.
"""

import ctypes
import itertools
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from tests.hosting.kit import PATIENCE_S, command

CLONE_NEWNET = 0x40000000
RELAY_IP, RELAY_IPV6 = "203.0.113.2", "2001:db8::2"
FRAME_S = 1 / 120
ROUTERS = {
    "drop rule": lambda net: net.router(),
    "no drop rule": lambda net: net.router(drops_unasked=False),
    "double": lambda net: net.router(behind=net.router()),
    "double, no drop rule": lambda net: net.router(drops_unasked=False, behind=net.router(drops_unasked=False)),
    "symmetric": lambda net: net.router(symmetric=True),
}


def can_run(*programs):
    has_programs = sys.platform == "linux" and all(map(shutil.which, ("ip", "nft", "unshare", *programs)))
    return has_programs and subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode == 0


def _call(function, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _here():
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


def run(*words, text=None):
    done = subprocess.run(words, input=text, capture_output=True, text=True)
    assert done.returncode == 0, f"{words}: {done.stderr}"
    return done.stdout


class Namespace:
    def __init__(self, forwards=False):
        self._outer = [_here()]
        _call("unshare", CLONE_NEWNET)
        self._file = _here()
        self.__exit__()
        with self:
            settings = {"ipv4/ip_forward": forwards, "ipv6/conf/all/forwarding": forwards}
            for name, value in (settings | {"ipv6/conf/default/accept_dad": False}).items():
                Path("/proc/sys/net", name).write_text(str(int(value)))
        self.path = f"/proc/{os.getpid()}/fd/{self._file}"
        self.ip("link set lo up")

    def __enter__(self):
        self._outer.append(_here())
        _call("setns", self._file, CLONE_NEWNET)
        return self

    def __exit__(self, *exception):
        _call("setns", outer := self._outer.pop(), CLONE_NEWNET)
        os.close(outer)

    def ip(self, *commands):
        with self:
            run("ip", "-batch", "-", text="\n".join(filter(None, commands)) + "\n")

    def nft(self, rules):
        with self:
            return run("nft", "-f", "-", text=rules)

    def close(self):
        os.close(self._file)


class Router(Namespace):
    """Its outside is `wan`, at `address`. Its inside is the bridge `lan`."""

    address = prefix = prefix6 = ""
    members = 1

    def block(self, match):
        """Drop what would pass through, if it fits this nftables expression."""
        self.nft(f"table inet block {{ chain pass {{ type filter hook forward priority -5; {match} drop; }}; }}")

    def start_upnp(self, folder):
        """A real miniupnpd, which is to be killed. It would refuse to work behind an address that is for tests, so it
        is told of another. Nothing is ever sent to that one."""
        self.nft("""table inet upnp {
            chain passing {}; chain inward {}; chain outward {}
            chain arriving { type nat hook prerouting priority -100; jump inward; }
        }""")
        (folder / "upnp.conf").write_text(
            "ext_ifname=wan\next_ip=11.0.0.1\nlistening_ip=lan\nipv6_disable=yes\next_perform_stun=no\n"
            "enable_natpmp=no\nsecure_mode=yes\nuuid=00000000-0000-4000-8000-000000000001\n"
            "upnp_table_name=upnp\nupnp_nat_table_name=upnp\n"
            "upnp_forward_chain=passing\nupnp_nat_chain=inward\nupnp_nat_postrouting_chain=outward\n"
            f"lease_file={folder / 'leases'}\nallow 1024-65535 {self.prefix}.0/24 1024-65535\n"
        )
        with self, open(folder / "upnp.log", "w") as log:
            words = "miniupnpd", "-d", "-f", folder / "upnp.conf", "-P", folder / "upnp.pid"
            return subprocess.Popen(words, stdout=log, stderr=log)

    @property
    def mappings(self):
        with self:
            return [
                line for line in run("nft", "list", "chain", "inet", "upnp", "inward").split("\n") if "dnat" in line
            ]

    def unblock(self):
        self.nft("delete table inet block")


class Internet(ExitStack):
    """`relay_hops` is the number of the internet's routers before the relay. Between two homes there is always one."""

    def __init__(self, relay_hops=1):
        super().__init__()
        self._serials = itertools.count(1)
        self.backbone = self.public = self._new(Namespace(forwards=True))
        for hop in range(relay_hops):
            near, self.public = self.public, self._new(Namespace(forwards=True))
            near.ip(
                f"link add onward up type veth peer name back netns {self.public.path}",
                f"addr add 192.0.2.{4 * hop + 1}/30 dev onward",
                f"addr add fd00:{hop}::1/64 dev onward",
                f"route add {RELAY_IP} via 192.0.2.{4 * hop + 2}",
                f"route add {RELAY_IPV6} via fd00:{hop}::2",
            )
            self.public.ip(
                "link set back up",
                f"addr add 192.0.2.{4 * hop + 2}/30 dev back",
                f"addr add fd00:{hop}::2/64 dev back",
                f"route add default via 192.0.2.{4 * hop + 1}",
                f"route add ::/0 via fd00:{hop}::1",
            )
        self.public.ip(f"addr add {RELAY_IP} dev lo", f"addr add {RELAY_IPV6} dev lo")

    def _new(self, namespace):
        self.callback(namespace.close)
        return namespace

    def relay(self, *arguments, host=RELAY_IP):
        """The real command, and the URL that it prints."""
        with self.public:
            process = self.enter_context(command("relay", "--listen", f"udp://{host}:7770", *arguments))
        url = process.stdout.readline().strip()
        assert url, process.stderr.read()
        return process, url

    def router(self, symmetric=False, drops_unasked=True, behind=None, ipv6=False, network="198.51.100"):
        """Every home has the same inner addresses, as they do in life."""
        router, serial = self._new(Router(forwards=True)), next(self._serials)
        router.prefix = "192.168.1" if behind is None else "192.168.2"
        if behind is not None:
            router.address = self._plug(router, "wan", behind)
        else:
            router.address, gateway = f"{network}.{2 * serial + 1}", f"{network}.{2 * serial}"
            router.prefix6 = f"2001:db8:{serial}:1:" if ipv6 else ""
            self.backbone.ip(
                f"link add home{serial} up type veth peer name wan netns {router.path}",
                f"addr add {gateway}/31 dev home{serial}",
                ipv6 and f"addr add 2001:db8:{serial}::1/64 dev home{serial}",
                ipv6 and f"route add {router.prefix6}:/64 via 2001:db8:{serial}::2",
            )
            router.ip(
                "link set wan up",
                f"addr add {router.address}/31 dev wan",
                f"route add default via {gateway}",
                ipv6 and f"addr add 2001:db8:{serial}::2/64 dev wan",
                ipv6 and f"route add ::/0 via 2001:db8:{serial}::1",
            )
        router.ip(
            "link add lan up type bridge",
            f"addr add {router.prefix}.1/24 dev lan",
            ipv6 and f"addr add {router.prefix6}:1/64 dev lan",
        )
        drop_rule = "iifname wan ct state new drop;" if drops_unasked else ""
        router.nft(f"""table inet home {{
            chain translate {{ type nat hook postrouting priority 100;
                meta nfproto ipv4 oifname wan masquerade {"fully-random" if symmetric else ""}; }}
            chain pass {{ type filter hook forward priority 0; iifname wan ct state new ct status & dnat == 0 drop; }}
            chain own {{ type filter hook input priority 0; {drop_rule} }}
        }}""")
        return router

    def machine(self, router):
        machine = self._new(Namespace())
        machine.address = self._plug(machine, "eth0", router)
        return machine

    def _plug(self, member, name, router):
        router.members = number = router.members + 1
        router.ip(f"link add port{number} up master lan type veth peer name {name} netns {member.path}")
        member.ip(
            f"link set {name} up",
            f"addr add {router.prefix}.{number}/24 dev {name}",
            f"route add default via {router.prefix}.1",
            router.prefix6 and f"addr add {router.prefix6}:{number}/64 dev {name}",
            router.prefix6 and f"route add ::/0 via {router.prefix6}:1",
        )
        return f"{router.prefix}.{number}"


class Players(ExitStack):
    """Servers and clients, each updated on its own machine."""

    def __init__(self):
        super().__init__()
        self._ends, self.each_frame = {}, []

    def start(self, machine, make, *arguments, **options):
        with machine:
            end = make(*arguments, **options)
        self._ends[end] = machine
        self.callback(self.stop, end)
        return end

    def stop(self, end):
        if end in self._ends:
            with self._ends.pop(end):
                end.close()

    def until(self, condition, patience_s=PATIENCE_S):
        """What the condition gives, or else `TimeoutError`."""
        give_up_at = time.monotonic() + patience_s
        while not (found := condition()):
            if time.monotonic() > give_up_at:
                raise TimeoutError("the condition never held")
            for work in self.each_frame:
                work()
            for end, machine in self._ends.items():
                with machine:
                    end.update()
            time.sleep(FRAME_S)
        return found
