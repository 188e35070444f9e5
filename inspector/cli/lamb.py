"""`inspector lamb …`"""

from cyclopts import App

app = App(name="lamb", help="Lamb waves between PZT sensors: damage indices, a verdict and a position.")
