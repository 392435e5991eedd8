def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="how often the one server is killed")
    parser.addoption(
        "--faults", type=int, help="how many strike a slow test; by default one of each kind"
    )
    parser.addoption("--fault-seed", type=int, default=1, help="the seed of the fault test")
