% The inputs overlap, but none is a weighted sum of the others.
a  + - + - + - + -   + + - - + + - -
b  + - + - + + - -   + - - + - + + -
c  + + + + + - - -   - + + + - - - +
d  + - + + - - + -   + + + - - - + -
