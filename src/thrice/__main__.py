from thrice.cli.start import start

start()
