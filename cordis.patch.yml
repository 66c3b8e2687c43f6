# The two rows share one engine, and each works without the other.
- insert:
    - id: sideband
      name: dsh-sideband-relay

    - id: relay
      name: dsh-sideband-relay/relay
