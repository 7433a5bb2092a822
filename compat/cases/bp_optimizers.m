% Each optimizer in turn, on patterns with frequencies, and then drawn by them.
loadscript('layers.net');
loadpattern('file', 'frequent.pat');
settrainopts('nepochs', 2, 'wdecay', 0.001, 'follow', 1, 'loop', 'general');
for name = {'adam', 'dbd', 'dougs'}
    reset;
    settrainopts('optimizer', name{1});
    runprocess('process', 'train');
    settrainopts('lgrain', 'epoch');
end
settrainopts('trainmode', 'rtrain');
runprocess('process', 'train');
runprocess('process', 'test');
