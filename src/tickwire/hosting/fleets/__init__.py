"""Server processes on this machine or on Nomad, and seats in their matches.

A `Scheduler` runs the processes and holds all that must last: their names, addresses and secrets. A `Fleet` keeps
nothing that it cannot learn again, so it may restart, and several may run at once.

- With one match in each process, an allocation takes a `Survey` of them all.
- With many, a `Watch` keeps each process's load fresh in the background, and the `Allocator` asks only the one that it
  chooses. The figures are a hint; the process decides. A code starts with its process's number, so it needs no index.
"""
