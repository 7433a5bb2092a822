% Hebb's rule stores orthogonal patterns in one epoch; other patterns need the delta rule (pa).
loadscript('linear_pa.net');
loadpattern('file', 'independent.pat', 'setname', 'independent', 'usefor', 'both');
loadpattern('file', 'dependent.pat', 'setname', 'dependent', 'usefor', 'both');
loadpattern('file', 'orthogonal.pat', 'setname', 'orthogonal', 'usefor', 'both');
settrainopts('actfunction', 'linear', 'lrule', 'hebb', 'lrate', 1 / 8);  % an input has 8 units
