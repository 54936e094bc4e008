<!-- A cart on a slide, with a sprung pole whose inertial frame is turned. Angles are in degrees. -->
<mujoco model="cart-pole">
  <worldbody>
    <body name="cart">
      <joint name="rail" type="slide" axis="1 0 0"/>
      <geom type="box" size="0.2 0.1 0.05" mass="3"/>
      <body name="pole">
        <joint name="pivot" axis="0 1 0" stiffness="20" springref="10" range="-60 60"/>
        <inertial pos="0 0 0.5" euler="0 0 30" mass="1" diaginertia="0.08 0.04 0.05"/>
      </body>
    </body>
  </worldbody>
</mujoco>
