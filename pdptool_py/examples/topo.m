% The winner's neighbours learn too, so nearby touches come to win nearby units (cl).
loadscript('topo.net');
loadpattern('file', 'topo.pat', 'setname', 'touches');
settrainopts('trainmode', 'ptrain', 'lrate', 0.1, 'lrange', 1);
