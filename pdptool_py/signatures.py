"""The commands' arguments, for editors and `help`. Written by docs/make_options.py.

`Methods` has each command as a network's method, and the functions have it as a command.
"""

from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pdptool_py import History, Network, Patterns, TestResult
    from pdptool_py.files import FilePath


class _Unset:
    def __repr__(self) -> str:
        return "..."


UNSET: Any = _Unset()


def runprocess(
    *pairs: Any,
    process: Literal["train", "test"] | Any = UNSET,
    granularity: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
    count: int | Any = UNSET,
    mode: Literal["run", "step"] | Any = UNSET,
    fastrun: bool | Any = UNSET,
    nepochs: int | Any = UNSET,
    alltest: bool | Any = UNSET,
    range: Any = UNSET,
    callback: Any = UNSET,
    record: Any = UNSET,
    keep: Literal["all", "last"] | Any = UNSET,
    progress: bool | Any = UNSET,
    **any_case: Any,
) -> Any:
    """Train or test. Returns the History of training, or the TestResult.

    In mode "run", training lasts `nepochs` epochs; `count` and `granularity` only say how
    often `callback` is called. In mode "step" they say how far to advance.

    process: What to do. It is train or test; train by default.
    granularity: The unit that count is in. It is pattern or sequence or epoch; epoch by
        default.
    count: Units between reports; in step mode, units to advance. It is a whole number, 1 or
        more; 1 by default.
    mode: Run to the end, or advance one count. It is run or step; run by default.
    fastrun: Sets the training option. It is 0 or 1.
    nepochs: Sets the training option. It is a whole number, 0 or more.
    alltest: 1 tests all the patterns from the start; 0 is step mode. It is 0 or 1.
    range: The first and last sequence to test, from 1.
    callback: Called with the network at each report.
    record: The pools whose activations a test keeps.
    keep: The steps that a test keeps: all, or each sequence's last. It is all or last; all by
        default.
    progress: Show a bar on a long run, in a terminal or notebook. It is 0 or 1; 1 by default.
    """
    raise NotImplementedError


def settrainopts(
    *pairs: Any,
    nepochs: int | Any = UNSET,
    trainmode: Literal["strain", "ptrain", "rtrain"] | Any = UNSET,
    optimizer: Literal["momentum", "adam", "dbd", "dougs"] | Any = UNSET,
    lrate: float | Any = UNSET,
    momentum: float | Any = UNSET,
    wdecay: float | Any = UNSET,
    wrange: float | Any = UNSET,
    lgrain: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
    lgrainsize: int | Any = UNSET,
    idleupdate: bool | Any = UNSET,
    ecrit: float | Any = UNSET,
    tmax: float | Any = UNSET,
    errmeas: Literal["sse", "cee"] | Any = UNSET,
    errmargin: float | Any = UNSET,
    lflag: bool | Any = UNSET,
    follow: bool | Any = UNSET,
    fastrun: bool | Any = UNSET,
    threads: int | Any = UNSET,
    precision: Literal["double", "single"] | Any = UNSET,
    loop: Literal["auto", "general", "online", "narrow", "lanes"] | Any = UNSET,
    trainset: str | Any = UNSET,
    mu: float | Any = UNSET,
    clearval: float | Any = UNSET,
    bptt: bool | Any = UNSET,
    nintervals: int | Any = UNSET,
    nticks: int | Any = UNSET,
    lrule: Literal["delta", "hebb"] | Any = UNSET,
    actfunction: Literal["linear", "threshold", "sigmoid", "stochastic"] | Any = UNSET,
    temp: float | Any = UNSET,
    noise: float | Any = UNSET,
    lrange: float | Any = UNSET,
    **any_case: Any,
) -> None:
    """Set training options. Calls accumulate.

    nepochs (bp, srn, rbp): Epochs that one run trains for. It is a whole number, 0 or more; 500
        by default.
    nepochs (pa): Epochs that one run trains for. It is a whole number, 0 or more; 1 by default.
    nepochs (cl): Epochs that one run trains for. It is a whole number, 0 or more; 20 by
        default.
    trainmode (bp, srn, rbp, pa, cl): Present sequences in file order, in a new random order
        each epoch, or drawn by frequency. It is strain or ptrain or rtrain; strain by default.
    optimizer (bp, srn, rbp): The update rule: PDPTool's, Adam, delta-bar-delta or Doug's
        momentum. It is momentum or adam or dbd or dougs; momentum by default.
    lrate (bp, srn): Learning rate. It is a number, 0 or more; 0.5 by default.
    lrate (rbp): Learning rate. It is a number, 0 or more; 0.05 by default.
    lrate (pa): Learning rate. It is a number, 0 or more; 2 by default.
    lrate (cl): Learning rate. It is a number from 0 to 1; 0.2 by default.
    momentum (bp, srn, rbp): Share of the last weight change that is repeated. It is a number
        from 0 to 1; 0.9 by default.
    wdecay (bp, srn, rbp): Share of each weight that is removed at an update. It is a number, 0
        or more; 0 by default.
    wrange (bp, srn, rbp): Full width of the range of starting weights. It is a number, 0 or
        more; 1 by default.
    wrange (pa): Full width of the range of starting weights. It is a number, 0 or more; 0 by
        default.
    lgrain (bp, srn): What the weights are updated after. It is pattern or sequence or epoch;
        pattern by default.
    lgrain (rbp): What the weights are updated after. It is pattern or epoch; pattern by
        default.
    lgrainsize (bp, srn, rbp): How many of those go into one update. It is a whole number, 1 or
        more; 1 by default.
    idleupdate (bp, srn): A pattern with no target still makes its update. It is 0 or 1; 1 by
        default.
    ecrit (bp, srn, rbp, pa): Stop after an epoch whose tss is under this. It is a number, 0 or
        more; 0 by default.
    tmax (bp, srn, rbp): A target of 1 becomes this, and 0 becomes 1 minus this. It is a number
        from 0 to 1; 1 by default.
    errmeas (bp, srn, rbp): Learn by squared error or by cross-entropy. It is sse or cee; sse by
        default.
    errmargin (bp, srn, rbp): Errors smaller than this count as 0. It is a number, 0 or more; 0
        by default.
    lflag (bp, srn, rbp, pa, cl): Learn; with 0, training only presents the patterns. It is 0 or
        1; 1 by default.
    follow (bp, srn, rbp): Compute gcor, the cosine of successive gradients. It is 0 or 1; 0 by
        default.
    fastrun (bp, srn, rbp, pa, cl): Fast mode: report once per epoch at the finest. It is 0 or
        1; 0 by default.
    threads (bp, srn, rbp): Most threads for a large job; 0 is one a core. It is a whole number
        from 0 to 1024; 0 by default.
    precision (bp, srn, rbp): Of the engine's arithmetic; single is quicker, and keeps about 7
        digits. It is double or single; double by default.
    loop (bp, srn): The compiled loop that trains; auto is the quickest that can. It is auto or
        general or online or narrow or lanes; auto by default.
    trainset (bp, srn, rbp, pa, cl): Name of the patterns to train on.
    mu (srn): Share of the old context that is added to the new. It is a number from -1 to 1; 0
        by default.
    clearval (srn): Context at a sequence's start; negative never resets it. It is a number; 0.5
        by default.
    bptt (srn): Pass error back through the context, to earlier steps. It is 0 or 1; 0 by
        default.
    nintervals (rbp): Intervals that a pattern lasts. It is a whole number from 1 to 10000; 7 by
        default.
    nticks (rbp): Ticks in an interval. It is a whole number from 1 to 1000; 4 by default.
    lrule (pa): The learning rule. It is delta or hebb; delta by default.
    actfunction (pa): The kind of output unit. It is linear or threshold or sigmoid or
        stochastic; stochastic by default.
    temp (pa): Temperature of sigmoid and stochastic units. It is a number, 0 or more; 15 by
        default.
    noise (pa): Half the width of the noise on inputs and targets. It is a number, 0 or more; 0
        by default.
    lrange (cl): Width of the neighbourhood that learns with a winner. It is a number, 0 or
        more; 0 by default.
    """
    raise NotImplementedError


def settestopts(
    *pairs: Any,
    tmax: float | Any = UNSET,
    errmeas: Literal["sse", "cee"] | Any = UNSET,
    errmargin: float | Any = UNSET,
    testset: str | Any = UNSET,
    cascade: bool | Any = UNSET,
    crate: float | Any = UNSET,
    ncycles: int | Any = UNSET,
    mu: float | Any = UNSET,
    clearval: float | Any = UNSET,
    nintervals: int | Any = UNSET,
    nticks: int | Any = UNSET,
    actfunction: str | Any = UNSET,
    temp: float | Any = UNSET,
    noise: float | Any = UNSET,
    max: float | Any = UNSET,
    min: float | Any = UNSET,
    rest: float | Any = UNSET,
    decay: float | Any = UNSET,
    alpha: float | Any = UNSET,
    gamma: float | Any = UNSET,
    estr: float | Any = UNSET,
    nupdates: int | Any = UNSET,
    istr: float | Any = UNSET,
    clamp: bool | Any = UNSET,
    annealsched: Any = UNSET,
    **any_case: Any,
) -> None:
    """Set test options. Those that are not set follow training's.

    tmax (bp, srn, rbp): A target of 1 becomes this, and 0 becomes 1 minus this. It is a number
        from 0 to 1; 1 by default.
    errmeas (bp, srn, rbp): Learn by squared error or by cross-entropy. It is sse or cee; sse by
        default.
    errmargin (bp, srn, rbp): Errors smaller than this count as 0. It is a number, 0 or more; 0
        by default.
    testset (bp, srn, rbp, pa, cl, iac, cs): Name of the patterns to test on.
    cascade (bp): Let each pattern's activations build up over cycles. It is 0 or 1; 0 by
        default.
    crate (bp): In cascade mode, the share of a net input that is new. It is a number from 0 to
        1; 0.05 by default.
    ncycles (bp): In cascade mode, the cycles that a pattern lasts. It is a whole number from 1
        to 1000000; 50 by default.
    ncycles (iac, cs): Cycles that one run, or one pattern, lasts. It is a whole number from 1
        to 1000000000; 10 by default.
    mu (srn): Share of the old context that is added to the new. It is a number from -1 to 1; 0
        by default.
    clearval (srn): Context at a sequence's start; negative never resets it. It is a number; 0.5
        by default.
    nintervals (rbp): Intervals that a pattern lasts. It is a whole number from 1 to 10000; 7 by
        default.
    nticks (rbp): Ticks in an interval. It is a whole number from 1 to 1000; 4 by default.
    actfunction (pa): The kind of output unit. It is linear or threshold or sigmoid or
        stochastic; stochastic by default.
    actfunction (iac): The update rule. It is standard or grossberg; standard by default.
    actfunction (cs): The kind of unit. It is schema or boltzmann; schema by default.
    temp (pa): Temperature of sigmoid and stochastic units. It is a number, 0 or more; 15 by
        default.
    noise (pa): Half the width of the noise on inputs and targets. It is a number, 0 or more; 0
        by default.
    max (iac): The highest activation. It is a number; 1 by default.
    min (iac): The lowest activation. It is a number; -0.2 by default.
    rest (iac): The activation that units start from and decay to. It is a number; -0.1 by
        default.
    decay (iac): Share of the distance from rest that a cycle removes. It is a number, 0 or
        more; 0.1 by default.
    alpha (iac): Strength of excitation. It is a number, 0 or more; 0.1 by default.
    gamma (iac): Strength of inhibition. It is a number, 0 or more; 0.1 by default.
    estr (iac): Strength of external input. It is a number, 0 or more; 0.1 by default.
    estr (cs): Strength of external input. It is a number, 0 or more; 1 by default.
    nupdates (cs): Units updated in a cycle. It is a whole number from 1 to 10000000; 100 by
        default.
    istr (cs): Strength of the weights and biases. It is a number, 0 or more; 1 by default.
    clamp (cs): External input fixes its units at 1 or 0. It is 0 or 1; 0 by default.
    annealsched (cs): Rows of a time, in cycles, and the temperature then.
    """
    raise NotImplementedError


def setseed(
    seed: Any = UNSET,
    *pairs: Any,
    keep_given: bool | Any = UNSET,
    **any_case: Any,
) -> None:
    """Start again from the given seed.

    seed: Seed of the random numbers. It is a whole number from 0 to 4294967295.
    keep_given: Start from the weights that the design gives, if any. It is 0 or 1; 0 by
        default.
    """
    raise NotImplementedError


def loadscript(
    file: "FilePath" = UNSET,
    *pairs: Any,
    **any_case: Any,
) -> "Network":
    """Load a `.net` file as the current network. It is read as data, and nothing in it runs.

    file: The file's name.
    """
    raise NotImplementedError


def loadpattern(
    file: Any = UNSET,
    *pairs: Any,
    setname: str | Any = UNSET,
    usefor: Literal["train", "test", "both"] | Any = UNSET,
    **any_case: Any,
) -> "Patterns":
    """Load a pattern file, `Patterns`, or a list of symbol sequences.

    file: A file's name, or the patterns.
    setname: The name that trainset and testset know them by.
    usefor: What they are for. It is train or test or both.
    """
    raise NotImplementedError


def loadweights(
    file: "FilePath" = UNSET,
    *pairs: Any,
    **any_case: Any,
) -> None:
    """Load a weight file, binary or text. It clears momentum. A misfit changes nothing.

    file: The file's name.
    """
    raise NotImplementedError


def saveweights(
    file: "FilePath" = UNSET,
    *pairs: Any,
    writemode: Literal["binary", "text"] | Any = UNSET,
    **any_case: Any,
) -> None:
    """Save the weights: as a MAT-file, or as text for .txt or writemode="text".

    file: The file's name.
    writemode: Text for .txt. It is binary or text.
    """
    raise NotImplementedError


def savescript(
    file: "FilePath" = UNSET,
    *pairs: Any,
    **any_case: Any,
) -> None:
    """Save the pools, projections and options as a `.net` file. Learned weights are not.

    file: The file's name.
    """
    raise NotImplementedError


def loadtemplate(
    file: "FilePath" = UNSET,
    *pairs: Any,
    **any_case: Any,
) -> None:
    """Accepted, and does nothing: the viewer lays the network out by itself.

    file: The file's name.
    """
    raise NotImplementedError


def setoutputlog(
    file: "FilePath" = UNSET,
    *pairs: Any,
    process: Literal["train", "test"] | Any = UNSET,
    frequency: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
    objects: Any = UNSET,
    status: bool | Any = UNSET,
    writemode: Literal["text", "binary"] | Any = UNSET,
    plot: bool | Any = UNSET,
    **any_case: Any,
) -> None:
    """Start, stop or resume a log of the `objects` after each epoch, sequence or pattern.

    file: The log's file.
    process: What to log; train by default. It is train or test.
    frequency: One row after each; epoch by default. It is pattern or sequence or epoch.
    objects: The columns; epochno and tss by default.
    status: on, or off to pause the log. It is 0 or 1; 1 by default.
    writemode: Binary for .mat, else text. It is text or binary.
    plot: After each run, draw the log in FILE.png. It is 0 or 1.
    """
    raise NotImplementedError


class Methods:
    def runprocess(
        self: Any,
        *pairs: Any,
        process: Literal["train", "test"] | Any = UNSET,
        granularity: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
        count: int | Any = UNSET,
        mode: Literal["run", "step"] | Any = UNSET,
        fastrun: bool | Any = UNSET,
        nepochs: int | Any = UNSET,
        alltest: bool | Any = UNSET,
        range: Any = UNSET,
        callback: Any = UNSET,
        record: Any = UNSET,
        keep: Literal["all", "last"] | Any = UNSET,
        progress: bool | Any = UNSET,
        **any_case: Any,
    ) -> Any:
        raise NotImplementedError

    def train(
        self: Any,
        nepochs: int | Any = UNSET,
        *,
        granularity: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
        count: int | Any = UNSET,
        fastrun: bool | Any = UNSET,
        callback: Any = UNSET,
        progress: bool | Any = UNSET,
        **any_case: Any,
    ) -> "History":
        """Train for this many epochs, leaving the option `nepochs` as it is.

        nepochs: Epochs, in place of the option's. It is a whole number, 0 or more.
        granularity: The unit that count is in. It is pattern or sequence or epoch; epoch by
            default.
        count: Units between reports; in step mode, units to advance. It is a whole number, 1 or
            more; 1 by default.
        fastrun: Sets the training option. It is 0 or 1.
        callback: Called with the network at each report.
        progress: Show a bar on a long run, in a terminal or notebook. It is 0 or 1; 1 by default.
        """
        raise NotImplementedError

    def test(
        self: Any,
        patterns: Any = UNSET,
        *,
        granularity: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
        count: int | Any = UNSET,
        mode: Literal["run", "step"] | Any = UNSET,
        range: Any = UNSET,
        callback: Any = UNSET,
        record: Any = UNSET,
        keep: Literal["all", "last"] | Any = UNSET,
        progress: bool | Any = UNSET,
        **any_case: Any,
    ) -> "TestResult":
        """Test from the start: on the test set, a loaded set by name, or patterns just for now.

        patterns: A loaded set's name, or any patterns.
        granularity: The unit that count is in. It is pattern or sequence or epoch; epoch by
            default.
        count: Units between reports; in step mode, units to advance. It is a whole number, 1 or
            more; 1 by default.
        mode: Run to the end, or advance one count. It is run or step; run by default.
        range: The first and last sequence to test, from 1.
        callback: Called with the network at each report.
        record: The pools whose activations a test keeps.
        keep: The steps that a test keeps: all, or each sequence's last. It is all or last; all by
            default.
        progress: Show a bar on a long run, in a terminal or notebook. It is 0 or 1; 1 by default.
        """
        raise NotImplementedError

    def settrainopts(
        self: Any,
        *pairs: Any,
        nepochs: int | Any = UNSET,
        trainmode: Literal["strain", "ptrain", "rtrain"] | Any = UNSET,
        optimizer: Literal["momentum", "adam", "dbd", "dougs"] | Any = UNSET,
        lrate: float | Any = UNSET,
        momentum: float | Any = UNSET,
        wdecay: float | Any = UNSET,
        wrange: float | Any = UNSET,
        lgrain: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
        lgrainsize: int | Any = UNSET,
        idleupdate: bool | Any = UNSET,
        ecrit: float | Any = UNSET,
        tmax: float | Any = UNSET,
        errmeas: Literal["sse", "cee"] | Any = UNSET,
        errmargin: float | Any = UNSET,
        lflag: bool | Any = UNSET,
        follow: bool | Any = UNSET,
        fastrun: bool | Any = UNSET,
        threads: int | Any = UNSET,
        precision: Literal["double", "single"] | Any = UNSET,
        loop: Literal["auto", "general", "online", "narrow", "lanes"] | Any = UNSET,
        trainset: str | Any = UNSET,
        mu: float | Any = UNSET,
        clearval: float | Any = UNSET,
        bptt: bool | Any = UNSET,
        nintervals: int | Any = UNSET,
        nticks: int | Any = UNSET,
        lrule: Literal["delta", "hebb"] | Any = UNSET,
        actfunction: Literal["linear", "threshold", "sigmoid", "stochastic"] | Any = UNSET,
        temp: float | Any = UNSET,
        noise: float | Any = UNSET,
        lrange: float | Any = UNSET,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError

    def settestopts(
        self: Any,
        *pairs: Any,
        tmax: float | Any = UNSET,
        errmeas: Literal["sse", "cee"] | Any = UNSET,
        errmargin: float | Any = UNSET,
        testset: str | Any = UNSET,
        cascade: bool | Any = UNSET,
        crate: float | Any = UNSET,
        ncycles: int | Any = UNSET,
        mu: float | Any = UNSET,
        clearval: float | Any = UNSET,
        nintervals: int | Any = UNSET,
        nticks: int | Any = UNSET,
        actfunction: str | Any = UNSET,
        temp: float | Any = UNSET,
        noise: float | Any = UNSET,
        max: float | Any = UNSET,
        min: float | Any = UNSET,
        rest: float | Any = UNSET,
        decay: float | Any = UNSET,
        alpha: float | Any = UNSET,
        gamma: float | Any = UNSET,
        estr: float | Any = UNSET,
        nupdates: int | Any = UNSET,
        istr: float | Any = UNSET,
        clamp: bool | Any = UNSET,
        annealsched: Any = UNSET,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError

    def setseed(
        self: Any,
        seed: Any = UNSET,
        *pairs: Any,
        keep_given: bool | Any = UNSET,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError

    def loadpattern(
        self: Any,
        file: Any = UNSET,
        *pairs: Any,
        setname: str | Any = UNSET,
        usefor: Literal["train", "test", "both"] | Any = UNSET,
        **any_case: Any,
    ) -> "Patterns":
        raise NotImplementedError

    def loadweights(
        self: Any,
        file: "FilePath" = UNSET,
        *pairs: Any,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError

    def saveweights(
        self: Any,
        file: "FilePath" = UNSET,
        *pairs: Any,
        writemode: Literal["binary", "text"] | Any = UNSET,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError

    def savescript(
        self: Any,
        file: "FilePath" = UNSET,
        *pairs: Any,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError

    def loadtemplate(
        self: Any,
        file: "FilePath" = UNSET,
        *pairs: Any,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError

    def setoutputlog(
        self: Any,
        file: "FilePath" = UNSET,
        *pairs: Any,
        process: Literal["train", "test"] | Any = UNSET,
        frequency: Literal["pattern", "sequence", "epoch"] | Any = UNSET,
        objects: Any = UNSET,
        status: bool | Any = UNSET,
        writemode: Literal["text", "binary"] | Any = UNSET,
        plot: bool | Any = UNSET,
        **any_case: Any,
    ) -> None:
        raise NotImplementedError
