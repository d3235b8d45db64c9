"""Every number that shapes an answer. The method's page in the manual gives the reasons."""

CLEAR = 2.5  # With this much evidence a node, in nats, a partition is beyond doubt.
TOLERANCE = 0.01  # A step that changes less than this share of its subject is the last.
TURNS = 16  # A sweep deals the nodes into at least this many turns.
SWEEPS = 3  # Local moves take at most this many sweeps, and diffusion as many each way.
FLOW_SWEEPS = 24  # A contest of flows takes at most this many sweeps.
STEP = 0.6  # The resolution falls by this factor from one rung of the merge tree to the next.

SLOTS = 7  # A node holds shares in at most this many classes.
FAINTEST = 0.04  # A smaller share does not spread its class to new nodes.
SPREAD = 0.7  # Two classes of flow regenerate so that their shares keep this spread.

WALK_STEPS = 10  # Particles take this many steps to explore a small group.
FADING = 0.75  # A count of visits keeps this share of its value from one step to the next.

LOCALITY = 1.1  # Borders are local if they lead back this many times as often as the model says.
COHESION = 0.5  # A border must outweigh this share of the gap inside a group to be undone.
CONTRAST = 3.0  # A border must be this many times as dense as the background to be undone.
LOYALTY = 0.15  # To leave its earlier community, a node must gain this share of its weight.
