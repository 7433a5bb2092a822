% Input d is a + b - c, but its target is not that sum of theirs. No weights can store all four.
a  + - + - + - + -   + + - - + + - -
b  + + - - + + - -   + - - + - + + -
c  + - + - + + - -   - + + + - - - +
d  + + - - + - + -   + + + - - - + -
