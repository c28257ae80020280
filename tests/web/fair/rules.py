"""What only the server has."""

import random

import numpy as np
from fair import Cart, Clown, Fair, Herd

from tickwire.bulk import Bulk
from tickwire.lockstep import Lockstep, Random

TERRAIN = random.Random(0).randbytes(300_000)


class ServedFair(Fair):
    def on_start(self):
        self.uploads = []
        self.service(Bulk).on_upload(lambda upload: self.uploads.append(upload.data))
        self.service(Lockstep).start(Herd(np.zeros(50, np.int64), Random(seed=7)))

    def on_join(self, player):
        self.world.spawn(Cart(), owner=player)
        self.world.spawn(Clown(), owner=player)
        self.service(Bulk).send_snapshot(player, TERRAIN)
