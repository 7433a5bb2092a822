p1 frequency=2.5  1 0 0 1  1 0 0
p2                0 1 0 1  0 1 0
p3 frequency=0.2  0 0 1 0  0 0 1
p4 frequency=0    1 1 0 0  0.5 0.5 0
p5 frequency=1.5  0 1 1 1  0 0.3 0.9
