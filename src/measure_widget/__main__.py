from measure_widget.cli import main

main(prog_name="measure-widget")
