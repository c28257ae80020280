"""A ray-cast vehicle whose whole state is plain data, so that it can be sent, set and rewound."""
