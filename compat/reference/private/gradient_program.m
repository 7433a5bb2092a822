function program = gradient_program()
%GRADIENT_PROGRAM What bp, srn and rbp share.
program = common_program();
program.trainopts = with_options(program.trainopts, 'lrate', 0.5, 'momentum', 0.9, 'wdecay', 0, ...
    'wrange', 1, 'lgrain', 'pattern', 'lgrainsize', 1, 'ecrit', 0, 'tmax', 1, 'errmeas', 'sse', ...
    'errmargin', 0, 'follow', 0, 'idleupdate', 1, 'optimizer', 'momentum', 'threads', 0, ...
    'precision', 'double', 'loop', 'auto');
program.testopts = with_options(program.testopts, 'tmax', [], 'errmargin', [], 'errmeas', []);
program.plan = @order_pools;
end
