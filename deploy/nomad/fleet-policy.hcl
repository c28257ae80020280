# What a fleet's NOMAD_TOKEN needs:
#
#     nomad acl policy apply tickwire deploy/nomad/fleet-policy.hcl
#     nomad acl token create -policy tickwire

namespace "default" {
  capabilities = ["list-jobs", "read-job", "submit-job"]

  # Each process's secrets.
  variables {
    path "nomad/jobs/tickwire-*" {
      capabilities = ["list", "read", "write", "destroy"]
    }
  }
}

# Only for --public-host.
node {
  policy = "read"
}
