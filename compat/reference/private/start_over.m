function net = start_over(net, seed)
%START_OVER Starting weights from a seed, no momentum or context, and epoch 0.
net.seed = seed;
[net.epochno, net.patno, net.tss, net.pss, net.tce, net.pce, net.gcor] = deal(0);
[net.cpname, net.kept.shown] = deal('', 'train');
[net.kept.train, net.kept.test] = deal(new_place());
[net.kept.trained, net.kept.since_update] = deal(false, 0);
net.kept.first_stream = seeded_stream(seed);
net = clear_vectors(net);
if ~net.kept.program.settles || net.kept.is_new
    net = draw_weights(net, false);
end
net = net.kept.program.start(net);
net.kept.is_new = false;
end
