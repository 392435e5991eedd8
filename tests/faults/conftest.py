def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="how often the fault test kills")
    parser.addoption("--fault-seed", type=int, default=1, help="the seed of the fault test")
