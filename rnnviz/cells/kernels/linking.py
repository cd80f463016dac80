"""How one kernel calls another: as part of the caller, which is optimised once, as a whole.

Left to itself, Numba optimises each function and makes machine code of it, and then does both again in every caller.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

OPTIONS: dict[str, Any] = {
    # Free to regroup arithmetic, the compiler would round by its own choices, and training magnifies the last bit.
    "fastmath": False,
    "error_model": "numpy",  # dividing by 0 gives inf, not an exception
    "_nrt": False,  # no new arrays, and so no reference counts, which every slice would raise and lower
}


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    """LLVM's code for one function, left for its callers to finish."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _translated(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Numba's translation of a function, for these types of arguments."""
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {"nopython": True, **OPTIONS})
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    # A loop cannot be vectorised around a call, so a function of plain numbers is always written out in it.
    flags.forceinline = not any(isinstance(argument, types.Array | types.NamedTuple) for argument in arguments)
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Unoptimised(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library=library)


def link_into_callers(
    name: Callable[..., Any], choose: Callable[..., Callable[..., Any]], any_layout: bool = False
) -> None:
    """Let kernels call `name`. What runs is the function that `choose` gives for the types of the arguments."""

    def general(argument: Any) -> Any:
        is_array = isinstance(argument, types.Array)
        return argument.copy(layout="A") if is_array and any_layout else types.unliteral(argument)

    @wraps(name)
    def signature(*arguments: Any) -> Any:
        return _translated(choose(*arguments), tuple(map(general, arguments))).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = _translated(choose(*signature.args), signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, callee.signature, values)

    type_callable(name)(lambda context: signature)
    lower_builtin(name, types.VarArg(types.Any))(call)
