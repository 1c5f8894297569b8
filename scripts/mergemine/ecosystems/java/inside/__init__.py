"""What a Java environment holds of ours: a Maven extension, a compiler loop, a reporter and their driver.

The Python here runs on the verifier's, with the standard library only. The Java runs on JDK 8 or later.
"""
