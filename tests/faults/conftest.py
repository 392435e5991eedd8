def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="how often the one server is killed")
    parser.addoption("--faults", type=int, default=6, help="how many strike the three servers")
    parser.addoption("--fault-seed", type=int, default=1, help="the seed of the fault test")
