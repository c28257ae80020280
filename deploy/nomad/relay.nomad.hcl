# A relay, on one node that has tickwire installed. Store its key once, and keep a copy:
#
#     openssl rand -hex 32 | tr -d '\n' | nomad var put nomad/jobs/tickwire-relay key=-
#     nomad job run -var node=NODE -var public_host=relay.example.org deploy/nomad/relay.nomad.hcl
#     nomad alloc logs -job tickwire-relay    # The URL for your game.
#
# Relays share nothing. For another, copy this job under another name, with a key and a public_host of its own.

variable "node" {
  type        = string
  description = "The name of the node that public_host leads to. A relay cannot move, since games know its address."
}

variable "public_host" {
  type = string
}

variable "tickwire" {
  type    = string
  default = "/opt/relay/bin/tickwire"
}

variable "user" {
  type    = string
  default = "nobody"
}

job "tickwire-relay" {
  constraint {
    attribute = "${node.unique.name}"
    value     = var.node
  }

  group "relay" {
    network {
      port "relay" { # UDP, and TCP for WebSocket.
        static = 7770
      }
      port "metrics" {
        static = 7771
      }
    }

    restart {
      mode  = "delay" # Never give up.
      delay = "1s"
    }

    task "relay" {
      driver       = "raw_exec"
      user         = var.user
      kill_signal  = "SIGTERM"
      kill_timeout = "10s" # More than --drain-s.

      config {
        command = var.tickwire
        args = [
          "relay",
          "--listen", "udp://${NOMAD_ADDR_relay}",
          "--public-host", var.public_host,
          "--metrics-port", "${NOMAD_PORT_metrics}",
          "--drain-s", "5",
        ]
      }

      template {
        data        = "TICKWIRE_KEY={{ with nomadVar (print \"nomad/jobs/\" (env \"NOMAD_JOB_ID\")) }}{{ .key }}{{ end }}"
        destination = "secrets/relay.env"
        perms       = "0600"
        env         = true
        change_mode = "noop"
      }

      resources {
        cpu    = 500
        memory = 256
      }
    }
  }
}
