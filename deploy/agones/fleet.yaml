# Warm matches of the image that ../Dockerfile builds.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        # The first ping comes once the map has loaded, and then one each second.
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          terminationGracePeriodSeconds: 30
          containers:
            - name: arena
              image: arena:1
              args: ["--agones"]
              env:
                - name: TICKWIRE_LISTEN
                  value: udp://0.0.0.0:7777
                - name: TICKWIRE_DRAIN_S
                  value: "20"
                - name: TICKWIRE_IDLE_S
                  value: "60"
              resources:
                # A match uses one core at most. A CPU limit would stall its ticks.
                requests: { cpu: 500m, memory: 256Mi }
                limits: { memory: 512Mi }
