% Rumelhart's semantic network tells plants from animals first, and single items last (bp).
loadscript('rumelhart.net');
loadpattern('file', 'rumelhart.pat', 'setname', 'rumelhart');
settrainopts('trainmode', 'ptrain', 'errmeas', 'cee', 'lrate', 0.1, 'momentum', 0, 'wrange', 0.1);
settrainopts('nepochs', 1000);
