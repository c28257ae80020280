# A Nomad agent that is server and client at once, for trying fleets on one machine:
#
#     nomad agent -config deploy/nomad/one-machine.hcl -data-dir "$(mktemp -d)"
#
# Then at once, since whoever comes first gets the only token that may run commands as the agent's user:
#
#     export NOMAD_TOKEN=$(nomad acl bootstrap -t '{{.SecretID}}')
#
# It has room for eight processes at the default --cpu-mhz. Each can hold many matches:
#
#     tickwire fleet allocate arena:Arena --nomad http://127.0.0.1:4646 --matches 200 --max-processes 8
#
# Left to its defaults, or with -dev, Nomad asks cloud metadata services what it runs on, checks for
# updates and looks for Consul. This file turns all of that off.

bind_addr            = "127.0.0.1"
disable_update_check = true

acl {
  enabled = true
}

advertise {
  http = "127.0.0.1"
  rpc  = "127.0.0.1"
  serf = "127.0.0.1"
}

consul {
  address          = "127.0.0.1:48500" # Not the port of a real one.
  auto_advertise   = false
  client_auto_join = false
  server_auto_join = false
}

server {
  enabled          = true
  bootstrap_expect = 1
}

client {
  enabled           = true
  network_interface = "lo"
  cpu_total_compute = 4000 # Virtual machines often hide their clock rate.

  meta {
    public_host = "localhost"
  }

  options = {
    "driver.allowlist"      = "raw_exec"
    "fingerprint.allowlist" = "arch,cpu,host,memory,network,nomad,signal,storage"
  }
}

plugin "raw_exec" {
  config {
    enabled = true
  }
}
