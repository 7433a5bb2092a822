% What a script writes between ticks is what the next tick starts from.
loadscript('recurrent.net');
loadpattern('file', 'timed.pat');
settrainopts('nintervals', 3, 'nticks', 2, 'lrate', 0.5);
for process = {'train', 'test'}
    for tick = 1:4
        runprocess('process', process{1}, 'mode', 'step', 'granularity', 'tick', 'count', 2);
        net.pool(3).activation(2) = 0.25;
        net.pool(4).netinput(1) = -2;
    end
end
